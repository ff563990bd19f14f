import os
import subprocess
import sys
import textwrap

import pytest

START = "from dreambox.plumbing.own_process import take_over_process\ntake_over_process()\n"


def script(folder, body):
    (folder / "command.py").write_text(START + textwrap.dedent(body))
    return folder / "command.py"


def test_strings_hash_the_same_in_every_run_and_streams_and_status_pass_through(tmp_path):
    path = script(tmp_path, "import sys\nprint(hash('a'), sys.argv[1:], input())\nsys.exit(77)")
    runs = [
        subprocess.run(
            [sys.executable, *options, path, "-E", 'two "words"'],
            input="typed\n",
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
        )
        for options, seed in (([], "0"), ([], "random"), ([], "5"), (["-E"], "0"), (["-I"], ""))
    ]
    ((status, printed),) = {(run.returncode, run.stdout) for run in runs}
    assert status == 77 and printed.endswith("""['-E', 'two "words"'] typed\n""")


def test_killing_the_command_ends_its_restart(tmp_path):
    path = script(tmp_path, "import time\nprint('ready', flush=True)\ntime.sleep(600)")
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    with subprocess.Popen([sys.executable, path], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline().strip() == b"ready"
        process.kill()
        assert process.communicate(timeout=30)[0] == b""


@pytest.mark.posix_only("Windows has no fork")
def test_a_forked_child_does_not_keep_our_signal_handlers(tmp_path):
    body = """
        import multiprocessing, signal, time
        signal.signal(signal.SIGTERM, lambda *_: None)
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[20])
        child.start()
        child.terminate()
        child.join()
        print(child.exitcode)
    """
    assert subprocess.check_output([sys.executable, script(tmp_path, body)]) == b"-15\n"


@pytest.mark.parametrize("is_read", [True, False])
def test_output_that_nobody_reads_holds_nothing_up(tmp_path, is_read):
    body = """
        import sys
        from dreambox.plumbing.terminal import printable_streams, stop_waiting_for_readers
        with printable_streams():
            stop_waiting_for_readers()
            for number in range(2000):
                print(number, "x" * 200, file=sys.stderr, flush=True)
                print(number, "x" * 200)
    """
    command = [sys.executable, script(tmp_path, body)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        if is_read:
            for text in process.communicate(timeout=60):
                assert [int(line.split()[0]) for line in text.splitlines()] == list(range(2000))
        assert process.wait(60) == 0
