"""Where common providers answer. Model names age quickly, so a test lists each provider's own instead."""

PRESETS = {
    "DeepSeek": "https://api.deepseek.com/v1",
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "Google Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Qwen (Alibaba Cloud)": "https://dashscope.aliyuncs.com/compatible-mode/v1",
    "Kimi (Moonshot)": "https://api.moonshot.cn/v1",
    "GLM (Zhipu)": "https://open.bigmodel.cn/api/paas/v4",
    "Doubao (Volcengine)": "https://ark.cn-beijing.volces.com/api/v3",
    "SiliconFlow": "https://api.siliconflow.cn/v1",
    "Mistral": "https://api.mistral.ai/v1",
    "Groq": "https://api.groq.com/openai/v1",
    "Ollama": "http://127.0.0.1:11434/v1",
    "LM Studio": "http://127.0.0.1:1234/v1",
}
