"""What did a release change?"""
