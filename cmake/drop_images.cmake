# Removes the boot images from the homes in HOMES, so that the next start makes one for the new build.
file(GLOB images ${HOMES}/*/lib/server/boot.image*)
if(images)
  file(REMOVE ${images})
endif()
