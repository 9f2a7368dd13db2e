"""What kabi refuses to go past. Each refusal names its limit."""

MAX_CONTAINER_DEPTH = 8
MAX_DECOMPRESSED = 4 << 30
MAX_MEMBER = 16 << 30
# What a zebin says of one kernel.
MAX_ZE_INFO_ENTRY = 4 << 20
# Of one SYCL image. The runtime knows about twenty.
MAX_PROPERTY_SETS = 256

MAX_ARGS_FILE = 512 << 20
MAX_YAML = 1 << 20
MAX_NESTING = 32
MAX_ARGS = 65_536
# Aliases can make a small file hold any number of entries, and of values.
MAX_ALIASED_ENTRIES = 16 * MAX_ARGS
MAX_ALIASED_VALUES = 32 * MAX_ALIASED_ENTRIES

MAX_CONFIG = 4 << 20
MAX_CONFIG_DOTS = 1000
MAX_CONFIG_TEXT = 4096
MAX_BASELINE = 256 << 20

DEFAULT_TRACED = 100_000
MAX_ITERATIONS = 10_000_000
