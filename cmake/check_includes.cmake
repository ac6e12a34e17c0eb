# cmake -DFOLDER=PATH -DALLOWED=FOLDER,... -P check_includes.cmake
# Fails if a file under FOLDER has a quoted include that lies in none of the ALLOWED folders.

string(REPLACE "," "|" pattern "^#include \"(${ALLOWED})/")
file(GLOB_RECURSE files ${FOLDER}/*.h ${FOLDER}/*.cpp)
foreach(path IN LISTS files)
  file(STRINGS ${path} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "${pattern}")
  foreach(line IN LISTS includes)
    message(SEND_ERROR "${path}: ${line} goes against the order of the layers, by which it may use only ${ALLOWED}")
  endforeach()
endforeach()
