"""Our extension: fixed filters over recurrence images, with ridge regression and trees."""
