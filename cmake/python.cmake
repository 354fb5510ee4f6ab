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
