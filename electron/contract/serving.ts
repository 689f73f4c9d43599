export const servingContract = {};
