jkiln_library(runtime USES classfile)
