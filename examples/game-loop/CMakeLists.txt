cmake_minimum_required(VERSION 3.25)
project(game_loop LANGUAGES CXX)

if(VOXHEAT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(voxheat GIT_REPOSITORY ${VOXHEAT_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(voxheat)
else()
  find_package(voxheat 0.1 REQUIRED)
endif()

add_executable(game-loop main.cpp)
target_link_libraries(game-loop PRIVATE voxheat::voxheat)
