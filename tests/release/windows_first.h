// Included before everything else in the Windows build, as games do.

#include <windows.h>
