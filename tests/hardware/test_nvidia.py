"""What the doctor says of each GPU, asked through a stand-in for NVIDIA's driver."""

import pytest

from hemiface.app.doctor import probes
from hemiface.tracking import nvidia, runtime

DRIVER = """
#include <stdio.h>
#include <stdlib.h>
static int given(const char *name) { return atoi(getenv(name)); }
int cuDriverGetVersion(int *version) { *version = given("GPU_CUDA"); return 0; }
int cuInit(unsigned flags) { return given("GPU_CAPABILITY") ? 0 : 100; }
int cuDeviceGet(int *device, int number) { *device = number; return 0; }
int cuDeviceGetName(char *name, int size, int device) { return snprintf(name, size, "Card") < 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == 75 ? given("GPU_CAPABILITY") / 10 : given("GPU_CAPABILITY") % 10;
    return attribute != 75 && attribute != 76;
}
"""


@pytest.fixture(scope="module")
def driver(compile_library):
    return str(compile_library(DRIVER))


@pytest.mark.parametrize(
    ("cuda", "capability", "gpu_build", "usable", "words"),
    [
        (12040, 86, True, False, "(it offers CUDA 12.4)... driver 580"),
        (13000, 61, True, False, "Card is older than... no driver would"),
        (12040, 70, True, False, "Card is older than... no driver would"),
        (13000, 0, True, False, "finds no GPU... Restart"),
        (13000, 75, False, True, "not installed... make cuda"),
        (13010, 120, True, True, "did not load on the Card... make cuda"),
    ],
)
def test_the_doctor_says_why_the_gpu_is_not_used(
    driver, monkeypatch, cuda, capability, gpu_build, usable, words
):
    monkeypatch.setattr(nvidia, "LIBRARY", driver)
    monkeypatch.setattr(runtime, "has_gpu_build", lambda: gpu_build)
    monkeypatch.setenv("GPU_CUDA", str(cuda))
    monkeypatch.setenv("GPU_CAPABILITY", str(capability))
    assert nvidia.find_gpu().usable == usable
    check, (found, fix) = probes._cuda("cpu"), words.split("... ")
    assert found in check.found and fix in check.fix


def test_without_a_driver_none_is_asked_for(monkeypatch, tmp_path):
    monkeypatch.setattr(nvidia, "LIBRARY", str(tmp_path / "absent"))
    assert probes._cuda("cpu").fix.startswith("None is needed")
