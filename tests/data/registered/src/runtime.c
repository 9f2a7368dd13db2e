// Stands in for a HIP runtime that is linked in. Hidden and stripped, its functions have no names.
static volatile long seen;
#define FUNCTION(name) long name(long count) { while (seen < count) seen += __LINE__; return seen; }
FUNCTION(__hipRegisterFatBinary)
FUNCTION(__hipRegisterFunction)
FUNCTION(__hipRegisterVar)
