#define CATCH_CONFIG_MAIN
// Faults in kernels belong to the runtime's and the sanitizers' own signal handlers.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include <catch2/catch.hpp>
