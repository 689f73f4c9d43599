export const modelsContract = {};
