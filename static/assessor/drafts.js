// A draft is an answer that the assessor has begun. It is saved like any other, and never counts.
const DRAFT = "draft:";

export const asDraft = (value) => DRAFT + value;

export const isConfirmed = (answer) => answer !== undefined && !answer.startsWith(DRAFT);

export const valueOf = (answer) => (answer?.startsWith(DRAFT) ? answer.slice(DRAFT.length) : answer);
