@echo off
rem Written by memhub. Agents and your PATH point here, so upgrading memhub or Node changes nothing for them.
rem cmd.exe reads this file while memhub runs, so whatever an update changes is in the other one.
setlocal
call "%~dp0launcher-settings.cmd"
if not defined MEMHUB_HOME set "MEMHUB_HOME=%~dp0.."
if "%~1"=="hook" if "%~2"=="handle" goto hook
if "%~1"=="mcp" set "NODE_OPTIONS="
"%memhub_runtime%" %memhub_flags% "%memhub_program%" %*
exit /b %errorlevel%
:hook
set "NODE_OPTIONS="
"%memhub_runtime%" %memhub_flags% "%~dp0hook-relay.js" "%memhub_program%" %* 2>nul
exit /b 0
