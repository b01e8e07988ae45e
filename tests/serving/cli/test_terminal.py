import pytest

from unbinder_serving.cli.terminal import TerminalProgress


def test_a_command_stopped_with_ctrl_c_says_how_to_carry_on(capsys):
    with pytest.raises(KeyboardInterrupt), TerminalProgress():
        raise KeyboardInterrupt
    assert "run the command again" in capsys.readouterr().err
