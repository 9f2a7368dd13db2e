"""From an error that a user saw to the codes whose explanations quote it."""

import re
from functools import cache

from kabi.topics.findings import CODES, finding

# Programs print an error's constant as often as its text.
_TEXT_OF_CONSTANT = {
    "cudaErrorNoKernelImageForDevice": "no kernel image is available",
    "CUDA_ERROR_NO_BINARY_FOR_GPU": "no kernel image is available",
    "hipErrorNoBinaryForGpu": "no kernel image is available",
    "cudaErrorInvalidDeviceFunction": "invalid device function",
    "hipErrorInvalidDeviceFunction": "invalid device function",
    "cudaErrorLaunchOutOfResources": "too many resources requested for launch",
    "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES": "too many resources requested for launch",
    "hipErrorLaunchOutOfResources": "too many resources requested for launch",
    "cudaErrorInvalidConfiguration": "invalid configuration argument",
    "hipErrorInvalidConfiguration": "invalid configuration argument",
    "cudaErrorInvalidValue": "invalid argument",
    "CUDA_ERROR_INVALID_VALUE": "invalid argument",
    "hipErrorInvalidValue": "invalid argument",
    "cudaErrorInvalidKernelImage": "device kernel image is invalid",
    "CUDA_ERROR_INVALID_IMAGE": "device kernel image is invalid",
    "hipErrorInvalidImage": "device kernel image is invalid",
    "cudaErrorInvalidPtx": "a PTX JIT compilation failed",
    "CUDA_ERROR_INVALID_PTX": "a PTX JIT compilation failed",
    "cudaErrorUnsupportedPtxVersion": "the provided PTX was compiled with an unsupported toolchain",
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": "the provided PTX was compiled with an unsupported toolchain",
    "cudaErrorInsufficientDriver": "CUDA driver version is insufficient for CUDA runtime version",
    "cudaErrorNoDevice": "no CUDA-capable device is detected",
    "CUDA_ERROR_NO_DEVICE": "no CUDA-capable device is detected",
    "cudaErrorLaunchFailure": "unspecified launch failure",
    "CUDA_ERROR_LAUNCH_FAILED": "unspecified launch failure",
    "hipErrorLaunchFailure": "unspecified launch failure",
    "cudaErrorInvalidClusterSize": "a kernel launch error has occurred due to cluster misconfiguration",
    "CUDA_ERROR_INVALID_CLUSTER_SIZE": "a kernel launch error has occurred due to cluster misconfiguration",
    "hipErrorIllegalState": "the operation cannot be performed in the present state",
    "UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE": "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION",
    "PI_ERROR_INVALID_WORK_GROUP_SIZE": "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION",
    "CL_INVALID_WORK_GROUP_SIZE": "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION",
    "UR_RESULT_ERROR_INVALID_BINARY": "CL_INVALID_BINARY",
    "PI_ERROR_INVALID_BINARY": "CL_INVALID_BINARY",
    "ZE_RESULT_ERROR_INVALID_NATIVE_BINARY": "CL_INVALID_BINARY",
    "kernel_not_supported": "Required aspect fp64 is not supported on the device",
}
_QUOTED = re.compile(r'"([^"]+)"')


def codes_for_error(text: str) -> list[str]:
    """The codes that can cause the error. `text` is a part of its message, a line that holds it, or its constant."""
    typed = _words(text)
    for constant, message in _TEXT_OF_CONSTANT.items():
        if _words(constant) in typed:
            typed += _words(message)
    # One plain word is more likely a misspelt topic than a part of an error.
    may_be_part = len(typed.split()) > 1
    found = []
    for code, errors in quoted_errors().items():
        messages = map(_words, errors)
        if any(message in typed or (may_be_part and typed in message) for message in messages):
            found.append(code)
    return found


@cache
def quoted_errors() -> dict[str, list[str]]:
    """For each code, the errors that its explanation quotes."""
    return {code: _QUOTED.findall(finding(code).text) for code in CODES}


def _words(text: str) -> str:
    """The words in lower case, each between spaces, so that only whole ones match."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    return f" {' '.join(words)} "
