"""A planner's style: the odds of each shift, and a draft that is drawn from them."""
