# The installation and its packages. The layout is fixed, because the parts find each other by it.
include(CMakePackageConfigHelpers)

install(TARGETS sheaf EXPORT SheafTargets DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/ DESTINATION include)
install(FILES README.md DESTINATION share/doc/sheaf)
install(DIRECTORY doc DESTINATION share/doc/sheaf)

# find_package takes the build tree as a prefix too.
set(package_dir ${PROJECT_BINARY_DIR}/lib/cmake/Sheaf)
write_basic_package_version_file(${package_dir}/SheafConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(lib/cmake/SheafConfig.cmake ${package_dir}/ COPYONLY)
configure_file(lib/cmake/AddSyclToTarget.cmake ${package_dir}/ COPYONLY)
export(EXPORT SheafTargets NAMESPACE Sheaf:: FILE ${package_dir}/SheafTargets.cmake)
install(EXPORT SheafTargets NAMESPACE Sheaf:: DESTINATION lib/cmake/Sheaf)
install(FILES lib/cmake/SheafConfig.cmake lib/cmake/AddSyclToTarget.cmake
              ${package_dir}/SheafConfigVersion.cmake DESTINATION lib/cmake/Sheaf)

configure_file(lib/cmake/sheaf.pc.in sheaf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sheaf.pc DESTINATION lib/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME sheaf)
  set(CPACK_PACKAGE_VENDOR "The Sheaf project")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${SHEAF_LLVM_MAJOR}, libc6, libstdc++6")
  include(CPack)
endif()
