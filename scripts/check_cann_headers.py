#!/usr/bin/env python3
"""Check our CANN prototypes and constants against the vendor's own headers, which its torch-npu wheel holds.

It downloads the wheel, and needs a C++ compiler. To show that the check can fail, it then plants mismatches.
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

WHEEL = "torch-npu==2.14.0"
SOURCES = Path(__file__).resolve().parents[1] / "lib" / "src"
CONSTANTS = {
    "float32": "ACL_FLOAT",
    "int32": "ACL_INT32",
    "uint8": "ACL_UINT8",
    "nhwc": "ACL_FORMAT_NHWC",
    "nd": "ACL_FORMAT_ND",
    "host_to_device": "ACL_MEMCPY_HOST_TO_DEVICE",
    "device_to_host": "ACL_MEMCPY_DEVICE_TO_HOST",
    "device_to_device": "ACL_MEMCPY_DEVICE_TO_DEVICE",
    "huge_pages_first": "ACL_MEM_MALLOC_HUGE_FIRST",
    "high_bandwidth_memory": "ACL_HBM_MEM",
    "already_started": "ACL_ERROR_REPEAT_INITIALIZE",
    "out_of_host_memory": "ACL_ERROR_BAD_ALLOC",
    "out_of_device_memory": "ACL_ERROR_RT_MEMORY_ALLOCATION",
    "timed_out": "ACL_ERROR_RT_STREAM_SYNC_TIMEOUT",
}
# What each changes in our header, and the name that the compiler must then complain of.
PLANTED = [
    ("uint8 = 4", "uint8 = 2", "ACL_UINT8"),
    ("Function<int(void**, int device)>", "Function<int(int device, void**)>", "aclrtCreateContext"),
    ("Function<int(U32*)>", "Function<int(U64*)>", "aclrtGetDeviceCount"),
]
PRELUDE = """
#include <type_traits>
#include <acl/acl.h>
#include <acl/error_codes/rt_error_codes.h>
#include "cann.hpp"
using namespace augmill::ascend;
template <class T> using Passed = std::conditional_t<std::is_enum_v<T> && sizeof(T) == sizeof(int), int, T>;
template <class Result, class... Arguments> Function<Result(Passed<Arguments>...)> ours(Result (*)(Arguments...));
"""


def fetch_headers(folder: Path) -> Path:
    download = ["pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", str(folder), WHEEL]
    subprocess.run([sys.executable, "-m", *download], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith("torch_npu/include/acl/")])
    return folder / "torch_npu" / "include"


def assertions(header: str) -> list[str]:
    """The wheel has the runtime's headers, but not those of descriptors or operators."""
    functions = re.findall(r'(\w+)\{\s*from\.\w+\("(aclrt\w+|aclInit|aclFinalize|aclGetRecentErrMsg)"\)', header)
    constants = re.findall(r"(\w+) = \d+", header[header.index("namespace acl {") : header.index("// namespace acl")])
    return [
        *(
            f'static_assert(std::is_same_v<decltype(Api::{member}), decltype(ours(&{name}))>, "{name}");'
            for member, name in functions
        ),
        *(f'static_assert(acl::{name} == {CONSTANTS[name]}, "{CONSTANTS[name]}");' for name in constants),
    ]


def complaints(header: str, vendor: Path) -> str:
    (vendor / "cann.hpp").write_text(header)
    command = ["c++", "-std=c++20", "-fsyntax-only", "-w", f"-I{vendor}", f"-I{SOURCES}", "-xc++", "-"]
    source = PRELUDE + "\n".join(assertions(header))
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr


def main() -> None:
    header = (SOURCES / "ascend" / "cann.hpp").read_text()
    with tempfile.TemporaryDirectory() as folder:
        vendor = fetch_headers(Path(folder))
        if errors := complaints(header, vendor):
            sys.exit(errors)
        print(f"{len(assertions(header))} prototypes and constants agree with the headers of {WHEEL}")
        for right, wrong, name in PLANTED:
            if name not in complaints(header.replace(right, wrong), vendor):
                sys.exit(f"a planted mismatch of {name} was not noticed")
            print(f"a planted mismatch of {name} fails the check")


if __name__ == "__main__":
    main()
