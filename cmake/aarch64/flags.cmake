# As on x86-64, so that text hashes, sorts and widens alike on both.
list(APPEND JKILN_CXX_OPTIONS -fsigned-char)
