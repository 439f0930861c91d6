#pragma once

// Goes ahead of the code that folders.cmake marks NO_CATCH, where a handler would silently never run. Clang
// reports each use of a deprecated macro, except in system headers.
#define REMAT_CATCH_GUARD
#pragma clang deprecated(REMAT_CATCH_GUARD, "tools/folders.cmake marks this code NO_CATCH")
#define catch REMAT_CATCH_GUARD catch
