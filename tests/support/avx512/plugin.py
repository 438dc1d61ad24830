"""Has pytest load the build whose AVX-512 is emulated; see `make test-avx512`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location

_spec = spec_from_file_location("cornersmith.generated._native", "build/avx512/_native.abi3.so")
sys.modules[_spec.name] = module_from_spec(_spec)
assert sys.modules[_spec.name].lib.cs_backend_usable(sys.modules[_spec.name].lib.CS_AVX512)
