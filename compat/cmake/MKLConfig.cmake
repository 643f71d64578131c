# find_package(MKL) gives oneMKL's SYCL targets, which all stand for an installed oneMath.
find_package(oneMath CONFIG QUIET)
if(NOT oneMath_FOUND)
  set(MKL_FOUND FALSE)
  set(MKL_NOT_FOUND_MESSAGE "oneMath stands in for oneMKL: install it, and add it to CMAKE_PREFIX_PATH")
  return()
endif()

get_filename_component(MKL_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/../../../mkl REALPATH)
foreach(target MKL_DPCPP MKL_SYCL MKL_SYCL::BLAS MKL_SYCL::DFT MKL_SYCL::LAPACK MKL_SYCL::RNG MKL_SYCL::SPARSE)
  if(NOT TARGET MKL::${target})
    add_library(MKL::${target} INTERFACE IMPORTED)
    target_include_directories(MKL::${target} INTERFACE ${MKL_INCLUDE})
    # Not a system folder, so that it comes before oneMath's, which has headers of the same names.
    set_target_properties(MKL::${target} PROPERTIES SYSTEM OFF)
    target_link_libraries(MKL::${target} INTERFACE ONEMATH::onemath)
  endif()
endforeach()
