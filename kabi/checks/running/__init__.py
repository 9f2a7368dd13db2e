"""What did a traced run do?"""
