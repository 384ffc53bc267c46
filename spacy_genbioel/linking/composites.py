from .link import Ranking

_SURE_PART = 0.4


def best_reading(whole: Ranking, readings: list[list[Ranking]], k: int) -> Ranking:
    """The first reading whose parts name several concepts, about as surely as the whole names one."""
    for parts in readings:
        answers = {part.candidates[0].id: part.candidates[0] for part in parts if part.score >= _SURE_PART}
        if len(answers) > 1 and parts[0].score >= _SURE_PART and max(part.score for part in parts) >= whole.score:
            others = (candidate for candidate in whole.candidates if candidate.id not in answers)
            return Ranking((*answers.values(), *others)[: max(k, len(answers))], len(answers))
    return whole
