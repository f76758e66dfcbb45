# The files that Vite builds, each between two symbols. src/server/page.cpp serves them.
.macro embed symbol, file
  .global \symbol, \symbol\()_end
  .hidden \symbol, \symbol\()_end
\symbol:
  .incbin "\file"
\symbol\()_end:
.endm

.section .rodata
embed millrace_page_html, "index.html"
embed millrace_page_script, "designer.js"
embed millrace_page_style, "designer.css"
embed millrace_page_icon, "icon.svg"

.section .note.GNU-stack, "", @progbits
