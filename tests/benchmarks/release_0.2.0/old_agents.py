"""The agents of these folders, which release 0.2.0 wrote. Their plans hold this file's hash."""


class Lowest:
    def act(self, view):
        return view.action_mask.argmax(axis=1)


class Counting:
    """Carries something from game to game: the number of its decisions."""

    def __init__(self):
        self.count = 0

    def act(self, view):
        actions = []
        for mask in view.action_mask:
            self.count += 1
            actions.append(mask.nonzero()[0][self.count % int(mask.sum())])
        return actions
