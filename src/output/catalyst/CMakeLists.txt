# The Catalyst module, built only where ParaView is. Debian's find_package(ParaView) fails, so the pieces are found
# one by one; CMAKE_PREFIX_PATH leads to a ParaView elsewhere.
option(VOXHEAT_CATALYST "Build the Catalyst module if ParaView is found" ON)
if(NOT VOXHEAT_CATALYST)
  return()
endif()

find_path(PARAVIEW_INCLUDE_DIR vtkCPPythonScriptV2Helper.h PATH_SUFFIXES paraview-5.11)
find_package(Python3 QUIET COMPONENTS Development.Embed)
set(paraview_libraries)
foreach(name PVCatalyst PVPythonCatalyst PythonInterpreter ParallelMPI CommonDataModel CommonCore sys)
  find_library(PARAVIEW_${name} vtk${name}-pv5.11)
  list(APPEND paraview_libraries ${PARAVIEW_${name}})
endforeach()
if(NOT PARAVIEW_INCLUDE_DIR OR paraview_libraries MATCHES NOTFOUND OR NOT Python3_FOUND)
  message(STATUS "ParaView 5.11 with Python was not found: cases with [catalyst] will be refused")
  return()
endif()

add_library(voxheat_catalyst MODULE paraview.cpp)
voxheat_compile_options(voxheat_catalyst)
target_include_directories(voxheat_catalyst PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(voxheat_catalyst SYSTEM PRIVATE ${PARAVIEW_INCLUDE_DIR})
# Python's extension modules expect to find the interpreter's symbols already loaded.
target_link_options(voxheat_catalyst PRIVATE LINKER:--no-as-needed)
target_link_libraries(voxheat_catalyst PRIVATE ${paraview_libraries} Python3::Python MPI::MPI_CXX)
set_target_properties(voxheat_catalyst PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
