# CPack runs this on the staged tree, to put three files where and how Debian looks for them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/augmill/LICENSE" "${share}/doc/augmill/copyright")
execute_process(COMMAND gzip -9n "${share}/man/man1/augmill.1" COMMAND_ERROR_IS_FATAL ANY)
