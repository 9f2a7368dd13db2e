"""Will the launch be accepted?"""
