# Passes on GoogleTest's output without the lines of tests that passed, and ends with the counts.
/^\[ RUN      \]/ { running = $4; next }
/\[       OK \]/ { passed++; running = ""; next }
/\[  SKIPPED \]/ && running { skipped++; running = "" }
/\[  FAILED  \]/ && running { failed++; running = "" }
/^\[(----------|  PASSED  )\]|^Running main|^$/ { next }
{ print; fflush() }
END {
  if (running) { print "The test program died in " running; failed++ }
  printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
  exit failed > 0 || passed + skipped == 0
}
