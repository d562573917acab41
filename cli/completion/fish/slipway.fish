complete --command slipway --arguments '(slipway complete (commandline --cut-at-cursor --current-process))'
