import itertools

import pytest
from carts.cart_makers import Puppet


@pytest.fixture
def make_puppet(tmp_path):
    made, numbers = [], itertools.count()

    def make(files=(), **options):
        made.append(Puppet(tmp_path / f"puppet{next(numbers)}", files, **options))
        return made[-1]

    yield make
    for puppet in made:
        puppet.console.close()


@pytest.fixture
def puppet(make_puppet):
    return make_puppet()
