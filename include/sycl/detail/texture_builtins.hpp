// The builtins through which device code reaches a GPU's texture units.
#pragma once
