#pragma once

// Marks what libsheaf exports. Everything else in the library is hidden.
#define SHEAF_API __attribute__((visibility("default")))
