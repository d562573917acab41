find_package(GTest REQUIRED)
include(GoogleTest)

# A suite is a folder with a CMakeLists.txt, one or two levels down. One that has sub-folders with
# their own adds them itself.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  cmake_path(GET folder PARENT_PATH parent)
  if(NOT ${parent}/CMakeLists.txt IN_LIST suites)
    add_subdirectory(${folder})
  endif()
endforeach()
