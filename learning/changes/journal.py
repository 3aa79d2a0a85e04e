def recover_if_needed() -> list[str]:
    return []
