sheaf_add_tool(sheaf-ls main.cpp)
target_link_libraries(sheaf-ls PRIVATE sheaf)
