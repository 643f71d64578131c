// Builds look for this file beside DPC++'s headers. Sheaf has no OpenCL, so it only leads on to the system's.
#include_next <CL/cl.h>
