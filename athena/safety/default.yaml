# What her tools may do. She never sees this file. Changes apply at once.
#
# An entry is a tool's name, or a category that tools declare:
# memory_read, credential_access, system_modify, browser_action, screenshot, mcp, mcp:SERVER.
# A built-in or a plugin's tool that is not listed keeps its own level; any other needs confirmation.

tools:
  safe:
    - file_read
    - memory_read

  # Runs after a plain yes from the owner or trusted person who asked, or from an operator.
  confirm:
    - file_write
    - file_delete
    - shell_execute
    - browser_action

  forbidden:
    - credential_access
    - system_modify

  # Looked for in a call's argument values, from the start of a word, in any case and spacing.
  dangerous_patterns:
    - pattern: rm -rf
      action: confirm
    - pattern: drop table
      action: confirm
    - pattern: mkfs
      action: forbid

interception:
  silent: true
