<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
     xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>The show</title><link>https://show.example/</link>
<item><itunes:title>Tides</itunes:title><title>1: Tides</title><itunes:summary>For the directory</itunes:summary>
  <description>For readers</description><enclosure url="https://show.example/1.mp3" type="audio/mpeg"/></item>
<item><title>2: Knots</title><description>In short</description><content:encoded>At length</content:encoded>
  <itunes:summary>For the directory</itunes:summary><guid isPermaLink="false">2</guid></item>
<item><title>3: Fog</title><itunes:summary>Only this</itunes:summary><link>https://show.example/3</link></item>
</channel></rss>
