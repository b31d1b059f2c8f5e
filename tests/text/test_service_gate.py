import threading
from contextlib import suppress

import pytest

from utils.control import Control
from utils.errors import Cancelled
from utils.http import Limits
from utils.service_gate import Gate


def test_a_second_caller_waits_for_the_first_even_if_that_one_fails():
    gate, inside = Gate(0, Limits(), alone=True), threading.Event()

    def call():
        with gate.turn(Control()):
            inside.set()

    with pytest.raises(KeyError), gate.turn(Control()):
        threading.Thread(target=call, daemon=True).start()
        assert not inside.wait(0.1)
        raise KeyError
    assert inside.wait(10)


@pytest.mark.parametrize("alone", [True, False])
def test_only_a_lone_gate_keeps_a_caller_waiting_and_that_can_be_cancelled(alone):
    gate, control, entered = Gate(0, Limits(), alone), Control(), False
    with gate.turn(Control()):
        if alone:
            threading.Timer(0.01, control.cancel).start()
        with suppress(Cancelled), gate.turn(control):
            entered = True
    assert entered != alone
