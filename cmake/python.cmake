# Several interpreters may be on the path. Prefer the first that can import what the Python package needs.
function(voxheat_has_modules result interpreter)
  set(probe "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ['tomllib', 'h5py', 'matplotlib'])))")
  execute_process(COMMAND ${interpreter} -c "${probe}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(VOXHEAT_PYTHON python3 VALIDATOR voxheat_has_modules DOC "Python 3.11 or later, with h5py and Matplotlib")
if(NOT VOXHEAT_PYTHON)
  message(STATUS "No Python 3.11 with h5py and Matplotlib was found; voxheat-post will use the python3 on the path")
  set(VOXHEAT_PYTHON python3)
endif()

# Writes the command voxheat-post. `package_parent` holds the Python package, and may be relative to the command.
function(voxheat_launcher file package_parent)
  set(python_command ${VOXHEAT_PYTHON})
  if(NOT IS_ABSOLUTE ${python_command})
    set(python_command "/usr/bin/env ${python_command}")
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/postprocess/voxheat-post.in ${file} @ONLY)
endfunction()

voxheat_launcher(${PROJECT_BINARY_DIR}/voxheat-post ${PROJECT_SOURCE_DIR}/postprocess)
