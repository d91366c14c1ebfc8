"""The torch networks that learners train."""
