from functools import partial

import pytest
from hypothesis import settings

import cornersmith as cs
from support.c_programs import TOOLCHAINS, build_program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(params=cs.backends())
def backend(request):
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _private_compile_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CORNERSMITH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", params=TOOLCHAINS)
def toolchain(request):
    return TOOLCHAINS[request.param]


@pytest.fixture(scope="session")
def c_program(toolchain, tmp_path_factory):
    """`c_program(main, patterns)` builds a program; objects are shared between tests."""
    return partial(build_program, toolchain, tmp_path_factory.mktemp("c"))
