"""Forks, and GPUs as a CPU can simulate them."""

import os
import pickle

import pytest
import torch

from spacy_genbioel import InputError
from spacy_genbioel.core.fork import ForkSafeLock
from spacy_genbioel.core.hardware import Hardware, check_device, choose_device
from spacy_genbioel.train.run import _arguments
from spacy_genbioel.train.settings import TrainSettings

from ..helpers import ruled_pipeline, run_python

FORKING = """
import os, signal, sys, threading, time, torch
from numba.core.compiler_lock import global_compiler_lock
from spacy_genbioel import Linker
from spacy_genbioel.core.fork import ForkSafeLock
from spacy_genbioel.core.kernels import compiled

torch.set_num_threads(2)
linker, lock, held = Linker.load(*sys.argv[1:]), ForkSafeLock(), threading.Event()
mentions = [f"weak heart {number}" for number in range(100)]
expected = [link[0].id for link in linker.link(mentions)]
torch.randn(500, 500).exp()  # starts OpenMP's threads

def hold():
    with lock:
        with global_compiler_lock:
            held.set()
            time.sleep(0.5)
        time.sleep(600)

threading.Thread(target=hold, daemon=True).start()
held.wait()
if not os.fork():
    signal.alarm(120)
    with lock:
        torch.randn(500, 500).exp()
        print(compiled(lambda: 7)(), [link[0].id for link in linker.link(mentions)] == expected, flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_plain_linker_answers_in_a_child_whatever_other_threads_held(kb_file, tiny_model):
    result = run_python("-c", FORKING, kb_file, tiny_model, CUDA_VISIBLE_DEVICES="")
    assert result.stdout == "7 True\n", result.stderr


def test_a_copy_of_a_held_lock_is_free():
    with (lock := ForkSafeLock()):
        assert not pickle.loads(pickle.dumps(lock))._lock.locked()


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)


def test_making_the_component_and_choosing_a_device_do_not_start_cuda(two_gpus, monkeypatch, kb_file):
    ruled_pipeline({}, kb=kb_file, device="cpu")  # so that nothing is left to import
    for name in "is_available", "_lazy_init":
        monkeypatch.setattr(torch.cuda, name, lambda: pytest.fail("CUDA was started"))
    for device in "auto", "cuda", "cuda:1":
        ruled_pipeline({}, kb=kb_file, device=device)
        assert choose_device(device).type == "cuda"


@pytest.mark.parametrize("name", ["cuda:2", "cuda:", "cuda:01", "gpu", ""])
def test_a_device_that_is_not_there(two_gpus, name):
    with pytest.raises(InputError, match="device: "):
        check_device(name)


def test_a_gpu_whose_driver_cannot_start(two_gpus, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert Hardware.choose("auto").device.type == "cpu"
    with pytest.raises(InputError, match="driver"):
        Hardware.choose("cuda")


def test_a_child_of_a_process_that_used_cuda_is_told_what_to_do(two_gpus, monkeypatch):
    loaded = Hardware(torch.device("cuda"), "fp32")
    monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: True)
    for use in Hardware.choose, lambda: loaded.place(torch.zeros(1)):
        with pytest.raises(InputError, match="n_process=1.*spawn"):
            use()
    assert Hardware.choose("cpu").device.type == "cpu"


def test_without_torchrun_training_keeps_a_batch_whole_on_one_gpu(two_gpus, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(Hardware, "choose", lambda device, _: Hardware(torch.device(device), "fp32"))
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    arguments = _arguments(TrainSettings(device="cuda", batch_size=8, steps=1), tmp_path)
    assert (arguments.n_gpu, arguments.train_batch_size) == (1, 8)
    assert "torchrun --nproc-per-node 2" in capsys.readouterr().err
