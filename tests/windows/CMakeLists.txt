include(../Common.cmake)

add_executable(system_test ../system_test.c)
target_link_libraries(system_test PRIVATE cleat_internal cleat_static)
cleat_test(system_test COMMAND system_test)

if(NOT CLEAT_CLI OR NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

# The command line's tests run on the host, and start cleat.exe through this script.
set(launcher ${CMAKE_CURRENT_BINARY_DIR}/cleat)
file(GENERATE OUTPUT ${launcher}
  CONTENT "#!/bin/sh\nexec ${CMAKE_CROSSCOMPILING_EMULATOR} '$<TARGET_FILE:cleat_cli>' \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

function(wine_test name script)
  cleat_test(${name} COMMAND ${CMAKE_COMMAND} -E env CLEAT=${launcher} BUILD=${PROJECT_BINARY_DIR}
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
             ${PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/${script} ${ARGN})
endfunction()

# Of the tests for Linux, those that need nothing of POSIX.
wine_test(cli_binary_files cli/test_binary_files.py -k both_ways -k gzip)
wine_test(cli_text_files cli/test_text_files.py)
wine_test(cli_commands cli/test_commands.py
  -k distances -k add_of_text -k iota -k matmul -k test_bench)
wine_test(cli_run cli/test_run.py Arguments Comparing)
wine_test(cli_search cli/test_search.py -k in_parts)
wine_test(cli_streaming cli/test_streaming.py -k replaced)
wine_test(windows windows/test_windows.py)
