# Language level and warnings for every target of the project. Products are never fused behind our back, so that
# two ways of writing a row give the same bits.
function(voxheat_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -ffp-contract=off -fno-math-errno -fno-trapping-math)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
endfunction()

# One library for each folder of src/. The libraries named after it are all that the folder may use.
function(voxheat_component name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(voxheat_${name} STATIC ${sources})
  voxheat_compile_options(voxheat_${name})
  target_include_directories(voxheat_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(voxheat_${name} PUBLIC fmt::fmt ${ARGN})
endfunction()
