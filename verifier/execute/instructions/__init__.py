"""What each instruction does, calls and terminators aside. `table` finds the handler."""
