sheaf_add_tool(sheaf-inspect find.cpp main.cpp report.cpp)
target_link_libraries(sheaf-inspect PRIVATE sheaf_container)
