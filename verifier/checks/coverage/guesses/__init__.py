"""Proposes the thread that touches an element. Only the checker can accept one."""
