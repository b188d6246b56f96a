@rem Written by memhub, for memhub.cmd.
@set "memhub_program=%~dp0..\versions\{{version}}\memhub.js"
@set "memhub_runtime={{runtime}}"
@set "memhub_flags={{runtimeFlags}}"
@if not exist "%memhub_runtime%" for %%r in ({{runtimeName}}) do @set "memhub_runtime=%%~$PATH:r"
