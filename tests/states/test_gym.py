import gymnasium
import numpy as np
import pytest
from carts.cart_makers import python_cart
from gymnasium.utils.env_checker import check_env
from states.games import painter, python_painter

from dreambox.gym import CartEnv


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("make", "sticks"), [(painter, ()), (python_painter, ["left"])])
def test_it_passes_gymnasiums_checker(tmp_path, make, sticks):
    with gymnasium.make("dreambox/Cart-v0", cart=make(tmp_path), sticks=sticks) as env:
        check_env(env.unwrapped)


def test_a_win_is_rewarded_and_an_episode_may_start_from_a_state(boot, tmp_path):
    main = """
        def main(machine):
            while not (machine.pads[0].b and machine.pads[0].right_stick == (-1, 0)):
                yield
            machine.game.win()
    """
    console = boot(python_cart(tmp_path, main))
    console.step(10)
    with CartEnv(tmp_path, buttons=["a", "b"], sticks=["right"], state=console.save_state()) as env:
        assert env.reset()[1] == {"frame": 10}
        assert env.step(np.array([1, -1, -1, 0]))[1:] == (0, False, False, {"frame": 14})
        assert env.step(np.array([-1, 1, -1, 0]))[1:] == (1, True, False, {"frame": 15})


def test_the_seed_decides_a_carts_chance(tmp_path):
    with CartEnv(python_painter(tmp_path, "random.getrandbits(24)")) as env:
        first, second, again = (env.reset(seed=seed)[0][0, 0].tolist() for seed in (1, 2, 1))
    assert first == again != second
