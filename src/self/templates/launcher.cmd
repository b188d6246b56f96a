@echo off
rem Written by memhub. Agents and your PATH point here, so upgrading memhub or Node changes nothing for them.
setlocal
if not defined MEMHUB_HOME set "MEMHUB_HOME=%~dp0.."
set "memhub_program=%~dp0..\versions\{{version}}\memhub.js"
set "memhub_runtime={{runtime}}"
set "memhub_flags={{runtimeFlags}}"
if not exist "%memhub_runtime%" set "memhub_runtime={{runtimeName}}"
if "%~1 %~2"=="hook handle" goto hook
"%memhub_runtime%" %memhub_flags% "%memhub_program%" %*
exit /b %errorlevel%
:hook
set "NODE_OPTIONS="
"%memhub_runtime%" %memhub_flags% "%~dp0hook-relay.js" "%memhub_program%" %* 2>nul
exit /b 0
